<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>sightline_tools</name>
  <version>0.1.0</version>
  <description>The sightline command, the single-process container and the drive simulator.</description>
  <maintainer email="sightline@example.org">Sightline developers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>ego_mask_node</exec_depend>
  <exec_depend>failure_monitor_node</exec_depend>
  <exec_depend>lane_deglaze_node</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>mcap-ros2-support</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>sightline_core</exec_depend>
  <exec_depend>sightline_interfaces</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
