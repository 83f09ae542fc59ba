# A Gymnasium task by its id, with no code. The expert came from:
#   python -m atpil_ros.runs.expert pusher.yaml pusher.onnx --log-std -0.5
/**:
  ros__parameters:
    task: Pusher-v5
    expert: pusher.onnx
    eval_episodes: 200
