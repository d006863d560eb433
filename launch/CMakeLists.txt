cmake_minimum_required(VERSION 3.16)
project(sightline_bringup NONE)

find_package(ament_cmake REQUIRED)

install(FILES vehicle.launch.py replay.launch.py DESTINATION share/${PROJECT_NAME}/launch)
install(DIRECTORY dds rviz vehicles DESTINATION share/${PROJECT_NAME})

ament_package()
