"""The table of commands. Each is declared in `checker/commands/`."""

import typer

from checker.commands import (
    authoring,
    autograder,
    check,
    download,
    generate,
    grade,
    group,
    lsp,
    play,
    report,
    root,
    server,
    study,
    train,
    verify,
    watch,
    workspace,
)

app = typer.Typer(
    cls=group.RootGroup,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(root.run_default_command)
app.command("watch")(watch.watch_exercise)
app.command("check")(check.check_exercise)
app.command("hint")(study.show_hint)
app.command("verify")(verify.verify_exercises)
app.command("init")(workspace.init_workspace)
app.command("list")(study.list_exercises)
app.command("lesson")(study.show_lesson)
app.command("glossary")(study.show_glossary)
app.command("quiz")(study.run_quiz)
app.command("solution")(study.show_solution)
app.command("reset")(workspace.reset_exercise)
app.command("restore")(workspace.restore_exercise)
app.command("update")(workspace.update_workspace)
app.command("play", cls=play.PlayCommand)(play.play_scene)
app.command("train", cls=train.TrainCommand)(train.train_model)
app.command("generate", cls=generate.GenerateCommand)(generate.generate_text)
app.command("chat")(generate.run_chat)
app.command("download", cls=download.DownloadCommand)(download.download_model)
app.command("lsp")(lsp.run_language_server)
app.command("report")(report.report_class_results)
app.command("grade")(grade.grade_submissions)
app.command("autograder")(autograder.build_autograder)

server_app = typer.Typer(help="The shared check server.", no_args_is_help=True)
server_app.command("status")(server.show_server_status)
server_app.command("stop")(server.stop_server)
app.add_typer(server_app, name="server")

dev_app = typer.Typer(help="Tools for course authors.", no_args_is_help=True)
dev_app.command("new")(authoring.create_course)
dev_app.command("check")(authoring.check_course)
dev_app.command("show")(authoring.show_exercise)
dev_app.command("starters")(authoring.write_starters)
app.add_typer(dev_app, name="dev")

if __name__ == "__main__":
    from checker.launch import main

    main()
