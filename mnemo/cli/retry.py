from mnemo.backends.registry import with_own_tree
from mnemo.cascade import outbox
from mnemo.cascade.courier import Courier
from mnemo.cli.common import open_workspace, subcommand
from mnemo.cli.output import complain, count, plain, print_json, say, styled
from mnemo.cli.receipt import print_outcomes
from mnemo.errors import MnemoError

_LISTED = 20


@subcommand("retry", "mnemo retry")
def command(as_json: bool) -> int:
    """Deliver the saves that a backend could not take.

    Each goes to the vault and project that it was made for. Exits 1 while any is still held.
    """
    workspace = open_workspace()
    courier = Courier(workspace)
    parcels: list[outbox.Parcel] = []
    damaged = 0
    for path in outbox.files():
        try:
            parcels += filter(None, [courier.redeliver(path, wait=30)])
        except MnemoError as error:
            complain(str(error))
            damaged += 1
    complete = sum(not parcel.pending for parcel in parcels)
    delivered, held = complete, len(parcels) - complete + damaged
    for keeper in with_own_tree(workspace.config):  # what fell back to a lesser storage
        stored = keeper.catch_up(workspace.config)
        delivered, held = delivered + stored.delivered, held + stored.waiting
        for problem in stored.problems:
            complain(problem)
    if as_json:
        saves = [
            {
                "id": each.memory.id,
                "title": each.memory.title,
                "backends": [o._asdict() for o in each.outcomes.values()],
            }
            for each in parcels
        ]
        print_json({"delivered": delivered, "held": held, "saves": saves})
    else:
        for parcel in parcels[:_LISTED]:
            say(styled("Held:" if parcel.pending else "Delivered:", bold=True), plain(parcel.memory.title))
            print_outcomes(o for o in parcel.outcomes.values() if o.status != "skipped" or not parcel.has_a_home)
        say(f"{count(delivered, 'save')} delivered, {held:,} still held." if delivered or held else "Nothing is held.")
    return 1 if held else 0
