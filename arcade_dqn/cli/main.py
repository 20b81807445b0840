"""The entry point: runs one command, and turns a user's mistake into plain lines."""

import errno
import os
import sys
from collections.abc import Sequence

from arcade_dqn.errors import ArcadeError, explain


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # numpy's matrices are tiny here, and its idle threads would spin on the cores that we need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from arcade_dqn.cli import commands
        from arcade_dqn.cli.parser import parse

        options = parse(arguments)
        if networks := getattr(options, "networks", None):
            from arcade_dqn.agents import own_networks

            own_networks.offer(networks)
        getattr(commands, (options.command or "menu").replace("-", "_"))(options)
        sys.stdout.flush()
    except (ArcadeError, OSError) as error:
        # A closed pipe, as in `arcade-dqn runs | head`, is EINVAL on Windows.
        closed = errno.EINVAL if os.name == "nt" else errno.EPIPE
        if isinstance(error, OSError) and error.errno == closed and not error.filename:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        print(f"arcade-dqn: {explain(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
