// The menu that a click opens: what can be taken there, and where a link could lead the crawl.
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { withErrorToast } from "../ui/notices.js";
import {
  addField,
  followLink,
  offersAt,
  readMore,
  repointField,
  selectRecords,
  setPaging,
  setShape,
  startPicking,
} from "./actions.js";
import { fieldsOf } from "./steps.js";

const MARGIN = 8;

export class Menu {
  #element = null;
  #lastRequest = 0;

  constructor(session, pageView, root, signal) {
    Object.assign(this, { session, pageView, root });
    const closeIfOutside = ({ target }) => !this.#element?.contains(target) && this.close();
    addEventListener("pointerdown", closeIfOutside, { signal });
  }

  /** Return whether it was open. */
  close() {
    const wasOpen = Boolean(this.#element);
    this.#lastRequest++;
    this.#element?.remove();
    this.#element = null;
    if (wasOpen) this.pageView.highlight();
    return wasOpen;
  }

  async open(element, place) {
    this.close();
    const requestId = this.#lastRequest;
    const found = await offersAt(this.session, [element]);
    if (requestId !== this.#lastRequest) return;
    this.#element = h(
      "div.menu",
      { role: "menu", "aria-label": "What to take", onkeydown: (event) => this.#key(event) },
      this.#offers(element, found),
      h("hr"),
      this.#actions(element, place, found),
    );
    this.root.append(this.#element);
    this.#place(place);
    this.#element.querySelector("button").focus({ preventScroll: true });
  }

  #item(picture, label, action, { detail, aside, elements } = {}) {
    const onclick = withErrorToast(() => {
      this.close();
      this.pageView.focus();
      return action();
    });
    return h(
      "button.row",
      {
        role: "menuitem",
        tabindex: -1,
        onclick,
        onfocus: () => this.pageView.highlight(elements),
        onpointermove: (event) => event.currentTarget.focus({ preventScroll: true }),
      },
      icon(picture),
      h("span.grow", h("b", label), detail && h("span.small.muted.clip", detail)),
      aside,
    );
  }

  #offers(element, { offers, records, load_more: loadMore }) {
    const { session } = this;
    const again = session.picking && fieldsOf(session.step)[session.picking.field];
    if (!offers.length) return !loadMore && h("p", "There is no value of a record here.");
    const take = (offer) => {
      if (again) return repointField(session, offer, { picked: [element] });
      if (!offer.taken_as) return addField(session, offer);
      const openField = fieldsOf(session.step).findIndex(({ field }) => field === offer.taken_as);
      return session.set({ openField });
    };
    const aside = ({ taken_as: takenAs, filled }) => {
      if (takenAs && !again) return h("span.badge.good", icon("check"), takenAs);
      const tone = filled < records ? "warn" : "plain";
      return h("span.small.toned", { class: tone }, `${filled}/${records}`);
    };
    const item = (offer) => {
      const options = { detail: offer.sample, aside: aside(offer), elements: offer.elements };
      return this.#item(offer.kind, offer.label, () => take(offer), options);
    };
    return [h("h3", again ? `Read ${again.field} from` : "Take as a field"), offers.map(item)];
  }

  #actions(element, place, { offers, link, paginate, parent, load_more: loadMore }) {
    const { session } = this;
    const linkOffer = link && offers.find(({ kind }) => kind === "link");
    const asRecords = () => {
      startPicking(session, "records");
      return selectRecords(session, { picked: [element] });
    };
    const openParent = () => this.open(parent ?? element, place);
    const pressing = () => readMore(session, { render: { load_more: loadMore } });
    const own = { elements: [element] };
    return [
      !session.picking && [
        loadMore &&
          this.#item("pages", "Press this until all is loaded", pressing, {
            detail: "For a “Load more” button. The page's scripts are run",
            ...own,
          }),
        session.step.selector &&
          !offers.length &&
          !loadMore &&
          this.#item("text", "Make the whole page one record", () => setShape(session, "page")),
        linkOffer &&
          this.#item("follow", "Follow this link", () => followLink(session, linkOffer, link), {
            detail: "Take more fields from each record's own page",
            elements: linkOffer.elements,
          }),
        // A link that several records have belongs to them, and is not the list's pager.
        paginate &&
          !(session.step.selector && linkOffer?.filled > 1) &&
          this.#item("pages", "This is the next page", () => setPaging(session, paginate), own),
        this.#item("target", "Make records of this and its like", asRecords, own),
      ],
      this.#item("around", "Look at the enclosing element", openParent, { elements: [parent] }),
    ];
  }

  #place({ x, top, bottom }) {
    const { offsetWidth: width, offsetHeight: height, style } = this.#element;
    const y = bottom + height + 2 * MARGIN < innerHeight ? bottom + MARGIN : top - height - MARGIN;
    const within = (value, most) => Math.max(MARGIN, Math.min(value, most - MARGIN));
    style.left = `${within(x - 24, innerWidth - width)}px`;
    style.top = `${within(y, innerHeight - height)}px`;
  }

  #key(event) {
    const items = [...this.#element.querySelectorAll("button")];
    const at = items.indexOf(document.activeElement);
    const tab = at + (event.shiftKey ? -1 : 1);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1, Tab: tab }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    items.at(to % items.length).focus();
  }
}
