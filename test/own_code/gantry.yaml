/**:
  ros__parameters:
    task: gantry:Fetch
    model: gantry.urdf
    expert: gantry:expert
    cameras:
      top: {perspective: top}
