# One camera behind the windshield, with all three nodes.
version: 1
name: dashcam
cameras:
  front:
    image: /camera/image_raw
    camera_info: /camera/camera_info
    ego: {}
    quality: {}
    lanes: {}
