/** Keeps the address and the seam on show in step. `open` gets a seam, or null if the address names none. */
class Route {
  constructor(open) {
    this.open = open;
    addEventListener("hashchange", () => this.follow(true));
    // A link to where the page already is changes nothing, so the browser would say nothing.
    addEventListener("click", ({ target }) => {
      if (target.closest("a")?.getAttribute("href") === location.hash) this.follow(true);
    });
  }

  /** Mail and chat programs encode some of a link's characters, all of them, or some of them twice. */
  get id() {
    return location.hash.slice(1).replace(/%(?:25)*([0-7][0-9a-f])/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
  }

  follow(scroll) {
    const { id } = this;
    const seam = (id ? seamsById.get(id) : data.seams[0]) ?? null;
    $("gone").hidden = Boolean(seam);
    $("seam").hidden = !seam;
    if (!seam) this.explain(id);
    this.open(seam);
    if (scroll) bringIntoSight(seam ? $("seam") : $("gone"));
  }

  /** Stepping through seams leaves no trail for Back. */
  replace(seam) {
    history.replaceState(null, "", `#${seam.id}`);
    this.follow(true);
  }

  explain(id) {
    const place = (name) => name.split("@")[0];
    const near = data.seams.filter((seam) => place(seam.id) === place(id));
    const links = (near.length ? near : data.seams.slice(0, 1)).map((seam) => html("li", {}, html("a", { href: `#${seam.id}` }, seam.id)));
    $("gone").replaceChildren(
      html("h2", {}, "This page has no seam ", html("code", {}, id)),
      html("p", {}, "It may have been mended, moved or renamed since the link was made. ", near.length ? "In its place:" : "The first seam is:"),
      html("ul", {}, ...links),
    );
  }
}

/** Scroll to a card, unless its top is in sight with enough of it below. */
function bringIntoSight(card) {
  const { top } = card.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.4) card.scrollIntoView({ block: "start" });
}
