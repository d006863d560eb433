# Where the vehicle's own body is in the picture.

std_msgs/Header header            # Of the frame.
geometry_msgs/Polygon[] contours  # Outlines of the body, without holes [px]. z is 0.
sensor_msgs/RegionOfInterest roi  # The smallest rectangle that holds all of the scene [px].
float32 confidence                # The IoU that the network expects of this mask [0 to 1].
uint32 image_width                # Of the input image [px].
uint32 image_height               # Of the input image [px].
