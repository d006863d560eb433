# The car of `sightline simulate`. Its mount is known, so its lanes come in metres too.
version: 1
name: simulator
cameras:
  front:
    image: /camera/image_raw/compressed
    camera_info: /camera/camera_info
    ego: {}
    quality: {}
    lanes: {mount_height_m: 1.4, mount_pitch_deg: 3.0}
