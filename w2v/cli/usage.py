"""Help, completion, and the errors for commands and flags that w2v does not have."""

import inspect
import re
from collections import defaultdict
from functools import cache, partial
from importlib import import_module
from typing import Annotated, Any, Literal, TypeAlias

import click
from click.shell_completion import (
    CompletionItem,
    ZshComplete,
    add_completion_class,
    get_completion_class,
)

from w2v._support.messages import wording
from w2v._support.peers import our_name
from w2v.cli.catalogue import COMMANDS, JOBS
from w2v.cli.parameters import Argument, Flag, parameters_of
from w2v.cli.terminal import as_flag

# These come first in the help, with any other that the command's example has.
_COMMON = {"output", "kind", "best", "column", "embedding_dimension", "window_size", "min_count"}
_COMMON |= {"epochs", "threads", "top", "p", "q"}
_FEW = 12  # flags, which need no sections
_OTHER_COMMANDS = {  # fastText's, gensim's and other spellings
    "skipgram": "train",
    "cbow": "train --model cbow",
    "nn": "similar",
    "most-similar": "similar",
    "most_similar": "similar",
    "analogies": "analogy",
    "print-word-vectors": "convert --format text",
    "print-sentence-vectors": "sentences --embed",
    "export": "convert",
    "help": "--help",
}
_FOR_INPUT = "-input", "--input", "-train", "--train", "--corpus", "--corpus-file"


class Program(click.Group):
    """It imports a command only to run it, since importing them all takes longer than a query."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return command_named(cmd_name) if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not (args[0] in COMMANDS or ctx.resilient_parsing):
            if ours := _OTHER_COMMANDS.get(args[0]):
                ctx.fail(f"No such command {args[0]!r}; use `w2v {ours}`.")
            raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["-train"] and not ctx.resilient_parsing:
            ctx.fail("No such option '-train'; word2vec.c's flags are for `w2v word2vec`.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except KeyboardInterrupt:  # as a shell reports it; Click's status would be that of an error
            ctx.exit(130)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl((name.ljust(width), COMMANDS[name].summary) for name in names)
        _write_examples(formatter, "train", "similar")
        formatter.write("\nFor a command's flags, run: w2v COMMAND --help\n")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = (name for name in COMMANDS if name.startswith(incomplete))
        commands = [CompletionItem(name, help=COMMANDS[name].summary) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


class Subcommand(click.Command):
    name: str

    @property
    def flags(self) -> dict[str, str]:
        """By the name of their parameter."""
        return {each.name: each.opts[0] for each in self.params if isinstance(each, Flag)}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = [each.partition("=")[0] for each in args]
        for name in {"-output", "-hs"}.intersection(typed):  # which Click takes for -o and -h
            self._name_ours(name, ctx)
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            name = error.option_name  # of -dim, it is only the -d
            name = name if name in typed else next((x for x in typed if x.startswith(name)), name)
            self._name_ours(name, ctx)
            if name in _FOR_INPUT:
                ctx.fail(f"No such option {name!r}; give the files with no flag before them.")
            if not name.startswith("--") and "model" in (each.name for each in self.params):
                ctx.fail(f"No such option {name!r}; if that is a key, put -- before the keys.")
            raise

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if not self.params:  # word2vec.c's programs, whose flags Click does not know
            return [CompletionItem(incomplete, type="file")]
        return super().shell_complete(ctx, incomplete)

    def _name_ours(self, theirs: str, ctx: click.Context) -> None:
        by_name = {flag[2:].replace("-", "_"): flag for flag in self.flags.values()}
        if (ours := our_name(theirs, by_name)) and not ctx.resilient_parsing:
            ctx.fail(f"No such option {theirs!r}; w2v calls it {by_name[ours]}.")

    def invoke(self, ctx: click.Context) -> None:
        ctx.call_on_close(partial(wording.reset, wording.set(partial(as_flag, self.flags))))
        super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shown = set(COMMANDS[self.name].example.split())
        sections: dict[str, list[Any]] = defaultdict(list, {"Common options": []})
        for each in self.get_params(ctx):
            if isinstance(each, click.Option):
                is_common = each.name in _COMMON or shown.intersection(each.opts)
                section = "Common options" if is_common else getattr(each, "section", "Options")
                sections[section].append(each.get_help_record(ctx))
        if len(self.flags) <= _FEW:
            sections = {"Options": [row for rows in sections.values() for row in rows]}
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_help_text(ctx, formatter)
        _write_examples(formatter, self.name)


@cache
def command_named(name: str) -> Subcommand:
    module = import_module(f"w2v.cli.{COMMANDS[name].module}")
    function = getattr(module, name.replace("-", "_"))
    return Subcommand(
        name,
        context_settings=getattr(module, "UNPARSED", {}).get(name),
        callback=function,
        params=list(parameters_of(function)),
        help=f"{COMMANDS[name].summary}\n\n{inspect.getdoc(function) or ''}".rstrip(),
    )


def _write_examples(formatter: click.HelpFormatter, *names: str) -> None:
    """Never wrapped, so that they can be copied."""
    formatter.write("\nExample:\n")
    for name in names:
        formatter.write(f"  w2v {name} {COMMANDS[name].example}".rstrip() + "\n")


@add_completion_class
class _Zsh(ZshComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        """Click gives the value alone for --flag=value, with which zsh would replace the flag."""
        flag = "".join(re.findall(r"^--[\w-]+=", incomplete))
        found = super().get_completions(args, incomplete)
        return [CompletionItem(flag + each.value, each.type, each.help) for each in found]


Shell: TypeAlias = Literal["bash", "zsh", "fish", "powershell"]


def completion(shell: Annotated[Shell, Argument(help="Your shell.")]) -> None:
    """Put the line for your shell into the file that it reads when it starts:

    \b
    eval "$(w2v completion bash)"
    eval "$(w2v completion zsh)"
    w2v completion fish | source
    w2v completion powershell | Out-String | Invoke-Expression
    """
    program = click.get_current_context().find_root().command
    completer: Any = get_completion_class(shell)
    print(completer(program, {}, "w2v", "_W2V_COMPLETE").source())
