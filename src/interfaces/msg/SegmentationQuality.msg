# The predicted quality of one frame's semantic segmentation. NaN marks what is not known.

std_msgs/Header header  # Of the frame.
float32 miou            # Predicted mean IoU [0 to 1].
float32 low             # Lower end of the 90% interval [0 to 1].
float32 high            # Upper end of the 90% interval [0 to 1].
bool failure            # True if miou is under the threshold, or unknown.
float32[] class_iou     # Predicted IoU by Cityscapes train id [0 to 1]; NaN for a class that is not in the frame.
