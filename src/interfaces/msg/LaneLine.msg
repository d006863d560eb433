# One lane line.

uint32 id                              # Stays the same while the line is tracked.
int8 position                          # -1 and +1 bound the own lane, left and right; -2 and +2 are the next ones.
float32 confidence                     # [0 to 1]. Lower on borrowed pixels, and while a gap is bridged.
geometry_msgs/Point32[] points         # From near to far [px of the input image]. z is 0.
geometry_msgs/Point32[] ground_points  # From near to far, in the array's ground_frame_id [m]; empty without one.
