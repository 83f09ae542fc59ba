"""`python -m atpil_ros` is `atpil`."""

import sys

from atpil_ros.cli.main import main

sys.exit(main())
