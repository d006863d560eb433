<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>sightline_bringup</name>
  <version>0.1.0</version>
  <description>Launch files, example vehicles, the rviz layout and a DDS profile.</description>
  <maintainer email="sightline@example.org">Sightline developers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sightline_tools</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
