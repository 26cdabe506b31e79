// Making and finding elements. Text enters the page only as text nodes, never as markup.
"use strict";

const TIP_DISTANCE = 14;

/** @param {string} id */
function byId(id) {
    const found = document.getElementById(id);
    if (!found)
        throw new Error(`the page has no #${id}`);
    return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className)
        made.className = className;
    made.append(...children);
    return made;
}

/**
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
function button(action, ...children) {
    const made = element("button", "", ...children);
    made.addEventListener("click", action);
    return made;
}

/**
 * A cell with a share, and a bar of that length behind it. Empty for nothing.
 * @param {ProfileEvent} event
 * @param {number} part
 * @param {number} whole
 */
function shareCell(event, part, whole) {
    const cell = element("td", "share-bar", part ? shareText(event, part, whole) : "");
    cell.style.setProperty("--share", `${part && 100 * part / whole}%`);
    return cell;
}

/** @type {WeakMap<Element, string[]>} */
const NAME_FORMS = new WeakMap();

/**
 * Makes an element show a function's name, for fitNames to shorten.
 * @template {HTMLElement} Holder
 * @param {Holder} holder
 * @param {{name: string, short: string, shorter: string[]}} func
 */
function showName(holder, {name, short, shorter}) {
    holder.textContent = short;
    holder.title = name;
    holder.classList.add("function");
    NAME_FORMS.set(holder, [short, ...shorter]);
    return holder;
}

/**
 * Gives each name the longest form that fits. The browser would cut off its end, which tells most.
 * @param {HTMLElement} container
 */
function fitNames(container) {
    let holders = [...container.querySelectorAll(".function")];
    for (let form = 0; holders.length; form++) {
        for (const holder of holders) {
            const text = (NAME_FORMS.get(holder) || [])[form];
            if (holder.textContent !== text)
                holder.textContent = text;
        }
        holders = holders.filter(holder =>
            form + 1 < (NAME_FORMS.get(holder) || []).length && holder.scrollWidth > holder.clientWidth);
    }
}

/**
 * Runs the action named after a key, unless the key is part of one of the browser's shortcuts.
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 */
function onKeys(target, actions) {
    target.addEventListener("keydown", event => {
        const action = actions[event.key];
        const isTyped = event.target instanceof HTMLInputElement && event.key.length === 1;
        if (!action || isTyped || event.ctrlKey || event.metaKey || event.altKey)
            return;
        event.preventDefault();
        action(event);
    });
}

/**
 * Puts a tooltip beside the pointer, and wholly on the screen.
 * @param {HTMLElement} tip
 * @param {MouseEvent} event
 */
function placeTip(tip, {clientX, clientY}) {
    const {clientWidth, clientHeight} = document.documentElement;
    tip.style.left = "0";
    const {width, height} = tip.getBoundingClientRect(), below = clientY + TIP_DISTANCE;
    tip.style.left = `${Math.max(Math.min(clientX + TIP_DISTANCE, clientWidth - width - TIP_DISTANCE), 0)}px`;
    tip.style.top = `${below + height <= clientHeight ? below : Math.max(clientY - TIP_DISTANCE - height, 0)}px`;
}

/**
 * Clears a canvas and gives it the screen's resolution. The context draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function freshContext(canvas, width, height) {
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
}

/** @param {string} name of a variable in theme.css */
function themeValue(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function isDark() {
    return document.documentElement.dataset.theme === "dark";
}

/**
 * The theme is the system's, until the reader presses its button.
 * @param {() => void} onChange
 */
function followTheme(onChange) {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const setDark = (/** @type {boolean} */ dark) => {
        document.documentElement.dataset.theme = dark ? "dark" : "light";
    };
    setDark(system.matches);
    byId("theme").addEventListener("click", () => {
        setDark(!isDark());
        onChange();
    });
    system.addEventListener("change", () => {
        setDark(system.matches);
        onChange();
    });
}
