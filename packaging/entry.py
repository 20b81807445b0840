"""What the frozen app runs."""

import sys

from arcade_dqn.cli.main import main

sys.exit(main())
