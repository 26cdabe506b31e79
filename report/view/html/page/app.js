// Links the views: they all show one selection, one search and one function in focus.
"use strict";

class App {
    /** @param {ProfileData} data */
    constructor(data) {
        followTheme(() => this.repaint());
        this.profile = new Profile(data);
        this.fragment = new Fragment(() => this.select({}));
        this.scope = defaultScope(data);
        keepScope(this.fragment, data, this.scope);
        this.selected = new Selected(this.profile, {...this.scope});
        this.searchBox = /** @type {HTMLInputElement} */ (byId("search"));
        /** @type {Search | null} */
        this.found = null;
        /** @type {Uint8Array | null} the nodes that the search finds */
        this.matches = null;
        /** The reader's choice. What is shown differs where that has no value in the selection. */
        this.chosen = {func: -1, line: -1};
        this.focused = this.chosen;
        this.keepSearchAndFocus();
        /** @type {HTMLSelectElement} */
        this.events = showRecording(data, () => this.selectEvent(this.events.selectedIndex));
        this.timeline = new Timeline(this);
        this.states = new StateBar(this);
        this.regions = new RegionBar(this);
        this.flame = new Flame(this);
        this.table = new Table(this);
        this.source = new Source(this);
        this.callers = new Callers(this);
        /** @type {{update: () => void}[]} each sets its controls and content from the state alone */
        this.panels = [this.timeline, this.states, this.regions, this.flame, this.table, new Groupings(this)];
        showFindings(this);
        this.showEmptiness();
        this.listen();
        this.fragment.restore();
    }

    keepSearchAndFocus() {
        const {fragment, profile} = this, keys = uniqueKeys(profile.data.functions.map(func => func.short));
        const lineKey = (/** @type {number} */ line) => line < 0 ? "" : profile.lineName(line);
        fragment.keep("search", () => this.found ? this.found.text : "", text => {
            this.searchBox.value = text;
            this.search();
        });
        fragment.keep("function", () => keys[this.chosen.func] || "", text => {
            this.chosen = {func: text ? keys.indexOf(text) : -1, line: -1};
        });
        fragment.keep("line", () => lineKey(this.chosen.line), text => {
            const lines = text ? profile.linesWithin(this.chosen.func, () => true) : [];
            [this.chosen.line = -1] = lines.filter(line => lineKey(line) === text);
        });
    }

    /** A run without samples still has time that was counted, but no code to show it in. */
    showEmptiness() {
        const {func, data: {functions, entries}} = this.profile;
        const isEmpty = !entries.node.some((node, i) => entries.samples[i] || functions[func[node]].module);
        byId("empty").hidden = !isEmpty;
        document.body.classList.toggle("empty", isEmpty);
    }

    listen() {
        const showHelp = () => {
            const help = /** @type {HTMLDialogElement} */ (byId("help"));
            if (!help.open)
                help.showModal();
        };
        this.searchBox.addEventListener("input", () => {
            this.search();
            this.flame.paint();
            this.table.update();
        });
        onKeys(this.searchBox, {Enter: () => this.showCallersOfFound()});
        byId("help-open").addEventListener("click", showHelp);
        addEventListener("resize", () => this.repaint());
        onKeys(document.body, {
            "/": () => this.searchBox.focus(),
            "?": showHelp,
            "c": () => this.callers.show(true),
            "e": () => this.selectEvent((this.selected.scope.event + 1) % this.events.length),
            "f": () => this.table.show(false),
            "i": () => this.flame.invert(),
            "l": () => this.table.show(true),
            "s": () => this.callers.show(false),
        });
    }

    /** @param {number} event */
    selectEvent(event) {
        this.select({event, state: -1});
    }

    /** @param {Partial<Scope>} change */
    select(change) {
        Object.assign(this.scope, change);
        if (JSON.stringify(this.scope) !== JSON.stringify(this.selected.scope))
            this.selected = new Selected(this.profile, {...this.scope});
        this.update();
    }

    update() {
        this.events.selectedIndex = this.scope.event;
        showSummary(this.selected);
        for (const panel of this.panels)
            panel.update();
        this.showFocused();
    }

    repaint() {
        this.timeline.paint();
        this.regions.update();
        fitNames(document.body);
        this.flame.layOut();
        this.flame.paint();
    }

    search() {
        const text = this.searchBox.value.trim();
        this.found = text ? new Search(this.profile, text) : null;
        this.matches = this.found && this.found.nodes;
    }

    showCallersOfFound() {
        const func = this.found ? this.found.hottest(this.selected) : -1;
        if (func >= 0)
            this.showCallers(func);
    }

    /** @param {number} func */
    showCallers(func) {
        this.chosen = {func, line: -1};
        this.callers.show(true);
    }

    /**
     * @param {number} func
     * @param {number} line its index, or -1 for the function's hottest
     */
    focus(func, line) {
        this.chosen = {func, line};
        this.showFocused();
    }

    /**
     * Shows the source of a row or finding that is of the whole run, which the selection may lack.
     * @param {number} site
     * @param {boolean} isLine or else it stands for its function
     */
    showSite(site, isLine) {
        const {profile} = this, func = profile.data.sites.functionRow[site];
        const line = isLine ? profile.byLine.groupOf[profile.site.indexOf(site)] ?? -1 : -1;
        const isSelected = () => line < 0 ? this.selected.functions.total[func] : this.selected.lines.total[line];
        this.chosen = {func, line};
        if (!isSelected())
            this.select({thread: -1, state: -1, range: null});
        if (!isSelected())
            this.select(defaultScope(profile.data));
        this.callers.show(false);
    }

    showFocused() {
        let {func, line} = this.chosen, lines = this.selected.linesOf(func);
        if (!lines.length) {
            func = indexOfLargest(this.selected.functions.self);
            lines = this.selected.linesOf(func);
        }
        if (!lines.includes(line))
            [line = -1] = [...lines.filter(index => this.profile.lines[index].file >= 0), ...lines];
        this.focused = {func, line};
        this.flame.paint();
        this.table.markFocused();
        this.callers.update();
        this.source.update();
        fitNames(byId("detail"));
    }
}

new App(JSON.parse(byId("profile").textContent || "")).repaint();
