"""Lets `python -m doxtrend` stand for the `doxtrend` command."""

from doxtrend.pipeline.cli.main import main

raise SystemExit(main())
