# Whether the camera still sits as it did when its reference was learned. NaN marks what was not measured.

string UNKNOWN="unknown"
string LEARNING="learning"
string ALIGNED="aligned"
string MISALIGNED="misaligned"

std_msgs/Header header  # Of the frame.
string state            # One of the constants above.
string cause            # Why, for a person.
float32 shift_px        # Root mean square shift of the body's edges [px of the input image].
float32 yaw_deg         # Turn of the camera to its left [deg]. Needs a calibration, as do the next two.
float32 pitch_deg       # Turn of the camera downwards [deg].
float32 roll_deg        # Turn of the camera clockwise, seen from behind [deg].
