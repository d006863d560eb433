"""Points the ROS wheels' CMake files at this machine's Python and NumPy headers, not their builder's."""

from pathlib import Path
import re
import sys
import sysconfig

import numpy

for path in Path(sys.prefix, 'share').rglob('*.cmake'):
    text = path.read_text(encoding='utf-8')
    fixed = re.sub(r'/[^;"\s]*cp3\d+-cp3\d+[^;"\s]*/numpy/_?core/include', numpy.get_include(), text)
    fixed = re.sub(r'/[^;"\s]*cp3\d+-cp3\d+/include/python3\.\d+', sysconfig.get_path('include'), fixed)
    if fixed != text:
        path.write_text(fixed, encoding='utf-8')
