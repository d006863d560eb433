cmake_minimum_required(VERSION 3.16)
project(sightline_interfaces)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Alert.msg
  msg/CameraAlignment.msg
  msg/EgoContours.msg
  msg/LaneArray.msg
  msg/LaneLine.msg
  msg/SegmentationQuality.msg
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
