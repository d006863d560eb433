# The lane lines of one frame. NaN marks what was not measured.

std_msgs/Header header    # Of the frame.
float32 glaze             # Glazed share of the road view [0 to 1].
LaneLine[] lines          # From left to right.
string ground_frame_id    # Frame of all that is in metres; empty without a calibration and a mount.
float32 lateral_offset_m  # How far that frame's origin is to the left of the own lane's middle [m].
float32 lane_width_m      # Of the own lane [m].
float32 curvature_per_m   # Of the own lane, positive to the left [1/m].
