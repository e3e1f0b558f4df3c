"""The plugin by which vLLM decodes with surereel.

vLLM loads every installed plugin in each of its processes. So this is a package apart, and neither
surereel nor FFmpeg is loaded until a request names it.
"""

import logging


def register() -> None:
    """Add our names to vLLM's. This is the entry point."""
    try:
        from ._loaders import add_to_vllm
    except ImportError:
        # An error here would stop a server that never asked for us. One that does is told by vLLM
        # that the name is unknown.
        logging.getLogger(__name__).info("surereel does not fit this vLLM", exc_info=True)
    else:
        add_to_vllm()
