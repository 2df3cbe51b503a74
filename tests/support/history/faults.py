"""What goes wrong in one run of the simulation."""

from dataclasses import dataclass, field, replace

from tests.support.history.layouts import framed
from tests.support.site import Reply, redirect

LIST_FAULTS = ("404", "500", "error page", "to the start", "cut off", "no pager", "no rows")
ITEM_FAULTS = ("404", "500", "error page", "to the start", "to sign-in", "cut off")
SHIFTS = ("deletion", "insertion")


@dataclass
class Faults:
    """The kind of fault of each spoilt page, and of each shift that a page's request sets off."""

    pages: dict = field(default_factory=dict)
    shifts: dict = field(default_factory=dict)
    # How much of a page that is cut off is sent.
    share_sent: float = 0.5

    def reply(self, target, layout, root, products):
        kind = self.pages.get(target)
        if kind in ("404", "500"):
            return Reply(framed("Sorry"), int(kind))
        if kind == "error page":
            return Reply("<b>Fatal error</b>: too many connections")
        if kind == "to the start":
            return redirect("/" if target.startswith("/item/") else _first_page(target))
        if kind == "to sign-in":
            return redirect(f"/sign-in?next={target}")
        if target.startswith("/sign-in"):
            return Reply(framed("<h2>Sign in</h2><form><input type=password></form>"))
        shown = () if kind == "no rows" else products
        reply = layout.page(root, target, shown, has_pager=kind != "no pager")
        if kind == "no rows" and reply.status == 404:
            return Reply(framed(""))
        if kind == "cut off":
            return replace(reply, body=reply.body[: int(len(reply.body) * self.share_sent)])
        return reply


def draw_faults(chance, layout, products):
    faults = Faults(share_sent=chance.uniform(0.2, 0.98))
    pages = list(layout.lists(products))
    kinds = ["list", "list", "shift"] + ["wave", "item"] * layout.has_links
    for kind in chance.sample(kinds, chance.choice((1, 1, 1, 2))):
        if kind == "list":
            page, fault = chance.choice(pages), chance.choice(LIST_FAULTS)
            is_loop = fault == "to the start" and page == _first_page(page)
            faults.pages[page] = "404" if is_loop else fault
        elif kind == "shift":
            faults.shifts[chance.choice(pages[1:] or pages)] = chance.choice(SHIFTS)
        else:
            count = 1 if kind == "item" else chance.randint(len(products) // 4, len(products))
            items = (f"/item/{product.sku}" for product in chance.sample(products, count))
            faults.pages |= dict.fromkeys(items, chance.choice(ITEM_FAULTS))
    return faults


def _first_page(target):
    return target.rstrip("0123456789") + "1"
