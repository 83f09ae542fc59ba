"""Prints settings.md from the declarations in `atpil_ros/settings/`: run `make settings`."""

import json
from typing import Literal, get_args, get_origin

from atpil_ros.config import fields

print("""\
# Settings

A config is a ROS parameter file with everything under `/**`, since all nodes share its values:

```yaml
/**:
  ros__parameters:
    task: reacher
    ppo:
      learning_rate: 1e-3
    cameras:
      overhead: {perspective: top, noise: 4}
      arm_only: {perspective: side, hide: [goal]}
```

A key that it leaves out has the default below. Change any key with `atpil train CONFIG --set
KEY=VALUE` or `ros2 launch … KEY:=VALUE`; both read values as YAML 1.2, take paths and topics as
typed, and refuse an unknown key or a wrong type before any work starts.
`make settings` writes this page.

| Key | Default | Meaning |
|---|---|---|""")
for key, field in fields():
    default = "needed" if field.is_required() else f"`{json.dumps(field.default)}`"
    meaning = " ".join(field.description.split())
    if get_origin(field.annotation) is Literal:
        meaning += f" One of: {', '.join(get_args(field.annotation))}."
    print(f"| `{key}` | {default} | {meaning} |")
