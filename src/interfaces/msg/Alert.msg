# Published once when a problem begins, and once when it ends.

uint8 OK=0
uint8 WARN=1
uint8 ERROR=2

std_msgs/Header header  # Of the frame that changed the alert, or of the last one seen.
string camera           # The camera's name in the vehicle file.
string node             # The node that reports it. Each reports on its own input.
string kind             # camera_misaligned, segmentation_failure, glaze, no_frames, bad_frame, ...
uint8 level             # One of the constants above; OK when the alert ends.
bool active             # True when it begins, false when it ends.
string text             # The cause, for a person.
