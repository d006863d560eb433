# Four fisheye cameras. All are masked and watched for a knock; the front one also gets quality and lanes.
version: 1
name: surround
cameras:
  front:
    image: /camera/front/image_raw
    camera_info: /camera/front/camera_info
    ego: {}
    quality: {}
    lanes: {}
  rear: {image: /camera/rear/image_raw, camera_info: /camera/rear/camera_info, ego: {}}
  left: {image: /camera/left/image_raw, camera_info: /camera/left/camera_info, ego: {}}
  right: {image: /camera/right/image_raw, camera_info: /camera/right/camera_info, ego: {}}
