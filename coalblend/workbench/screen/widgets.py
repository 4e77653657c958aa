"""Small pieces in one style."""

from collections.abc import Awaitable, Callable
from typing import Any

from nicegui import events, ui

from coalblend.workbench.screen.tab import Tab
from coalblend.workbench.state.choices import Options, option_meant
from fuels.errors import Code, InputError
from fuels.sheets.grid import MAX_FILE_MB
from scenarios.files.tables import TABLE_SUFFIXES

FIELD = "dense outlined options-dense hide-bottom-space no-error-icon stack-label"


def button(text: str, on_click: Callable[..., Any] | None, icon: str | None = None, main: bool = False) -> ui.button:
    return ui.button(text, icon=icon, on_click=on_click).props(f"no-caps {'unelevated' if main else 'outline'}")


def icon_button(icon: str, name: str, on_click: Callable[..., Any]) -> ui.button:
    own = ui.button(icon=icon, on_click=on_click).props("flat dense round size=sm")
    own.props.update({"aria-label": name, "title": name})
    return own


def note(text: str, tone: str = "note") -> ui.label:
    return ui.label(text).classes(f"say {tone}")


def heading(text: str) -> ui.label:
    return ui.label(text).classes("heading")


def markup(content: str = "") -> ui.html:
    """For what the templates have escaped."""
    return ui.html(content, sanitize=False).classes("w-full")


class Chooser(ui.select):
    """A list whose `on_choice` hears only of the user's choices, and not of those that the state puts in it."""

    def __init__(self, title: str, on_choice: Callable[[Any], Awaitable[Any]], **more: Any) -> None:
        super().__init__({}, label=title, **more)
        self.props(f"{FIELD} transition-duration=0")
        self._is_following = False
        self._offered: Options = {}
        self.on_value_change(lambda event: None if self._is_following else on_choice(self._meant(event.value)))

    def _meant(self, chosen: Any) -> Any:
        if isinstance(chosen, list):
            return list(dict.fromkeys(map(self._meant, chosen)))
        return chosen and option_meant(chosen, self._offered)

    def show(self, options: Options, value: Any = None) -> None:
        """A value that is not on offer is still shown, since it is still set."""
        chosen = value if isinstance(value, list) else [] if value is None else [value]
        self._offered = options | {own: own for own in chosen if own not in options}
        options = dict(self._offered)  # NiceGUI adds what is typed to its own
        if (options, value) != (self.options, self.value):
            self._is_following = True
            self.set_options(options, value=value)
            self._is_following = False


class Entry(ui.input):
    """A text that counts once Enter is pressed or the field is left. What is being typed is never overwritten."""

    def __init__(self, title: str | None, name: str, on_entry: Callable[[str], Awaitable[Any]]) -> None:
        super().__init__(title)
        self.props(FIELD)
        self.props["aria-label"] = name
        self._shown = ""

        def entered(event: events.GenericEventArguments) -> Awaitable[Any]:
            self._shown = str(event.args)
            return on_entry(self._shown)

        self.on("change", entered)

    def show(self, text: str) -> None:
        if text != self._shown:
            self._shown = self.value = text


class Redrawn(ui.element):
    """A box that is filled anew only when what it shows has changed."""

    def __init__(self) -> None:
        super().__init__("div")
        self.classes("w-full")
        self._shown: Any = self

    def is_new(self, shown: Any) -> bool:
        """If so, it has been emptied."""
        if shown == self._shown:
            return False
        self._shown = shown
        self.clear()
        return True


def upload_button(
    tab: Tab, text: str, on_kept: Callable[[str], Any], suffixes: tuple[str, ...] = TABLE_SUFFIXES, main: bool = False
) -> ui.button:
    """The file is kept in the plant's folder, and `on_kept` gets its name there."""

    async def uploaded(event: events.UploadEventArguments) -> None:
        content = await event.file.read()
        upload.reset()
        await tab.act(lambda: on_kept(tab.session.plant.keep(event.file.name, content, suffixes)))

    def refuse() -> None:
        raise InputError(Code.UNSUPPORTED, f"Load a file ({', '.join(suffixes)}) of at most {MAX_FILE_MB} MB.")

    upload = ui.upload(
        on_upload=uploaded, on_rejected=lambda: tab.act(refuse), auto_upload=True, max_file_size=MAX_FILE_MB << 20
    )
    upload.classes("hidden").props["accept"] = ",".join(suffixes)
    pick = f"() => getElement({upload.id}).$refs.qRef.pickFiles()"
    return button(text, None, "upload", main).on("click", js_handler=pick)


def dialog(title: str) -> tuple[ui.dialog, ui.card]:
    """Open, and gone once it is closed. It stands apart from the panel that opened it, which may be redrawn.

    Only its own buttons close it, so that a stray click loses nothing that was typed.
    """
    with ui.context.client.layout, ui.dialog(value=True) as own, ui.card().classes("dialog") as card:
        heading(title)
    own.props("persistent").on("hide", own.delete)
    return own, card
