"""The command line: parse, call, print. One module per command."""

import gc

# mnemo makes few reference cycles, and looking for them at Python's usual pace costs up to a tenth of a run.
# Set here, so that it holds while click is imported too.
gc.set_threshold(300_000)
