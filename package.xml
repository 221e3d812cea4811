<?xml version="1.0"?>
<package format="3">
  <name>sprat</name>
  <version>0.1.0</version>
  <description>Linear algebra on thousands of small matrices per frame</description>
  <maintainer email="maintainers@sprat.invalid">The Sprat project</maintainer>
  <license file="LICENSE">MIT</license>

  <buildtool_depend>cmake</buildtool_depend>
  <build_depend>concurrentqueue</build_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
