<!-- A three-joint arm in a cell whose screens and roof leave a few gaps to look through. -->
<mujoco model="arm3d">
  <compiler angle="radian"/>
  <option timestep="0.0125" integrator="implicitfast"/>
  <visual><headlight ambient="0.4 0.4 0.4" diffuse="0.6 0.6 0.6" specular="0 0 0"/></visual>
  <asset><mesh name="link" file="link.obj"/></asset>

  <default>
    <geom contype="0" conaffinity="0"/>
    <joint damping="1" armature="0.01"/>
    <position kp="200" kv="3" inheritrange="1"/>
    <camera fovy="10"/>
    <default class="screen"><geom type="box" rgba="0.55 0.55 0.55 1"/></default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="3 3 0.1" rgba="0.3 0.3 0.3 1" contype="1"/>
    <geom name="pedestal" type="cylinder" fromto="0 0 0 0 0 0.13" size="0.04" rgba="0.2 0.2 0.2 1"/>

    <geom class="screen" name="north" pos="0.2 0.8 0.6" size="0.8 0.01 0.6"/>
    <geom class="screen" name="west" pos="-0.6 0 0.6" size="0.01 0.8 0.6"/>
    <geom class="screen" name="south_left" pos="-0.33 -0.8 0.6" size="0.27 0.01 0.6"/>
    <geom class="screen" name="south_right" pos="0.75 -0.8 0.6" size="0.25 0.01 0.6"/>
    <geom class="screen" name="east_left" pos="1 -0.54 0.6" size="0.01 0.26 0.6"/>
    <geom class="screen" name="east_right" pos="1 0.54 0.6" size="0.01 0.26 0.6"/>
    <geom class="screen" name="roof" pos="0.2 0.42 1.2" size="0.8 0.38 0.01"/>

    <!-- From so far off, the ball's size says little about its distance. -->
    <camera name="south" pos="0.22 -4 0.58" xyaxes="1 0 0 0 0.08 1"/>
    <camera name="east" pos="4.25 0 0.58" xyaxes="0 1 0 -0.08 0 1"/>
    <camera name="above" pos="0.22 0 4.26" xyaxes="1 0 0 0 1 0"/>
    <camera name="south_corner" pos="1.42 -3.75 0.96" xyaxes="0.952 0.305 0 -0.053 0.167 0.985"/>
    <camera name="east_corner" pos="3.97 1.2 0.96" xyaxes="-0.305 0.952 0 -0.167 -0.053 0.985"/>
    <camera name="north" pos="0.22 4 0.58" xyaxes="-1 0 0 0 -0.08 1"/>

    <body name="turret" pos="0 0 0.16" gravcomp="1">
      <joint name="waist" axis="0 0 1" range="-1.1 1.1"/>
      <geom size="0.035" rgba="0.2 0.2 0.2 1"/>
      <body name="upper_arm" euler="0 -1.1 0" gravcomp="1">
        <joint name="shoulder" axis="0 -1 0" range="-1.1 0.9"/>
        <geom type="mesh" mesh="link" mass="0.8" rgba="0.15 0.35 1 1"/>
        <body name="elbow" pos="0.25 0 0" euler="0 1.7 0" gravcomp="1">
          <joint name="elbow" axis="0 1 0" range="-1.4 0.9"/>
          <geom type="mesh" mesh="link" mass="0.5" rgba="0.1 0.8 0.8 1"/>
          <body name="tip" pos="0.25 0 0" gravcomp="1">
            <geom size="0.018" mass="0.1" rgba="0.1 1 0.1 1" conaffinity="1"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position joint="waist"/>
    <position joint="shoulder"/>
    <position joint="elbow"/>
  </actuator>
</mujoco>
