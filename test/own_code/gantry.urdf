<?xml version="1.0"?>
<robot name="gantry">
  <link name="base"/>
  <link name="bridge">
    <inertial><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="carriage">
    <inertial><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <geometry><box size="0.05 0.05 0.05"/></geometry>
      <material name="blue"><color rgba="0 0.3 1 1"/></material>
    </visual>
  </link>
  <link name="tool"/>
  <joint name="across" type="prismatic">
    <parent link="base"/><child link="bridge"/><axis xyz="1 0 0"/>
    <limit lower="-0.25" upper="0.25" effort="500" velocity="1"/><dynamics damping="20"/>
  </joint>
  <joint name="along" type="prismatic">
    <parent link="bridge"/><child link="carriage"/><axis xyz="0 1 0"/>
    <limit lower="-0.25" upper="0.25" effort="500" velocity="1"/><dynamics damping="20"/>
  </joint>
  <joint name="mount" type="fixed">
    <parent link="carriage"/><child link="tool"/><origin xyz="0 0 0.05"/>
  </joint>
</robot>
