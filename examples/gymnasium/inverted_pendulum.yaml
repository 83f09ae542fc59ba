# A Gymnasium task by its id, with no code. The expert came from:
#   python -m atpil_ros.runs.expert inverted_pendulum.yaml inverted_pendulum.onnx --rounds 60
/**:
  ros__parameters:
    task: InvertedPendulum-v5
    expert: inverted_pendulum.onnx
    eval_episodes: 50  # Each has up to 1,000 steps.
