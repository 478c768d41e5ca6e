"""An exercise's hints, as code actions. An action's title never holds the hint's text."""

from lsprotocol import types

from checker.lsp.documents import Document

SHOW_HINT_COMMAND = "neuronlings.showHint"


def list_hint_actions(
    document: Document, context: types.CodeActionContext
) -> list[types.CodeAction]:
    """Offer the next hint first, then those already seen. Level 0 hides the open one."""
    # An editor that asks for other kinds, such as `source.fixAll` on save, may apply them unasked.
    if not document.target or (context.only and types.CodeActionKind.QuickFix not in context.only):
        return []
    workspace, exercise = document.target
    seen_level, hint_count = (
        workspace.progress.read_hint_level(exercise.name),
        len(exercise.config.hints),
    )
    titles = {
        level: f"Show hint {level} of {hint_count}{' again' if level <= seen_level else ''}"
        for level in range(workspace.get_next_hint_level(exercise), 0, -1)
        if level != document.hint_level
    }
    if document.hint_level:
        titles[0] = "Hide the hint"
    return [
        types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            command=types.Command(title, SHOW_HINT_COMMAND, arguments=[document.uri, level]),
        )
        for level, title in titles.items()
    ]
