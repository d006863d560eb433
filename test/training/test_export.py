import base64
import zlib

import numpy as np
import onnx
import pytest

from sightline_core.frame import resize
from sightline_core.network import Network
from sightline_core.parameters import NetworkParameters
from sightline_core.sessions import INT8_KEY
from support.drives import clean_drive
from training.export import installed_path, PACKAGES

EXACT = NetworkParameters(precision='float32')


def logits(network):
    return network(image=resize(clean_drive()[0].image, network.size))['logits']


@pytest.mark.parametrize('role', PACKAGES)
def test_a_shipped_network_runs_in_8_bits_unless_told_otherwise(role):
    assert Network(installed_path(role), role).precision == 'int8'
    assert Network(installed_path(role), role, EXACT).precision == 'float32'


@pytest.mark.parametrize('role', PACKAGES)
def test_a_shipped_8_bit_copy_asks_for_nothing_that_an_older_onnxruntime_lacks(role):
    stored = {entry.key: entry.value for entry in onnx.load(installed_path(role)).metadata_props}
    copy = onnx.load_from_string(zlib.decompress(base64.b64decode(stored[INT8_KEY])))
    assert [(entry.domain, entry.version) for entry in copy.opset_import] == [('', 17)] and copy.ir_version <= 9


def test_a_file_with_no_8_bit_copy_opens_and_can_be_given_one(train, tmp_path):
    model = onnx.load(installed_path('ego'))
    onnx.helper.set_model_props(model, {e.key: e.value for e in model.metadata_props if e.key != INT8_KEY})
    onnx.save(model, tmp_path / 'old.onnx')
    old = Network(tmp_path / 'old.onnx', 'ego')
    assert old.precision == 'float32'

    assert train('ego', '--init', old.path, '--no-install', steps=0) == 0
    new = Network(tmp_path / 'run/ego.onnx', 'ego')
    assert np.array_equal(logits(Network(new.path, 'ego', EXACT)), logits(old))
    assert new.precision == 'int8' and not np.array_equal(logits(new), logits(old))
    assert (logits(new).argmax(0) == logits(old).argmax(0)).mean() > 0.99


def test_an_untrained_network_is_not_exported(train, capsys):
    assert train('ego', '--no-install', steps=0) == 1
    assert '--init' in capsys.readouterr().err
