# A front camera whose own segmenter is judged.
version: 1
name: outside_segmenter
cameras:
  front:
    image: /camera/image_raw
    segmentation: /segmenter/labels  # Class ids, stamped as their frames are.
    ego: {}
    quality: {threshold: 0.5}  # Add `class_map: FILE` if the ids are not Cityscapes' train ids.
