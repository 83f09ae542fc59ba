# An arm that must choose among the six cameras of its model. See docs/own.md.
/**:
  ros__parameters:
    task: reach:Reach
    model: arm3d.xml
    expert: reach:expert
    max_demos: 200
    ppo: {rounds: 4}
    grounded: {refilm: 0.25}
    randomise: {mass: 0.15, damping: 0.15, delay: 1}
    place: {distance: [3.8, 4.5], fovy: 10}
