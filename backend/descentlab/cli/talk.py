"""Turn a talk that the page saved into one web page, or into a link."""

import os
from argparse import ArgumentParser, Namespace

import descentlab
from descentlab.cli.outputs import write_outputs
from descentlab.messages import LANGUAGES
from descentlab.messages.errors import InputError


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("talk", metavar="TALK", help="the .json file")
    add("--html", metavar="FILE", help="a web page that needs no server; - is standard output")
    add("--link", action="store_true", help="print the address that presents it")
    add("--language", choices=LANGUAGES, default="en", help="of the web page, and of messages")


def execute(arguments: Namespace) -> int:
    with descentlab.speaking(arguments.language):
        if arguments.html and os.path.realpath(arguments.html) == os.path.realpath(arguments.talk):
            raise InputError("library.same_file", path=arguments.html)
        talk = descentlab.talk(arguments.talk)
        if arguments.html != "-":
            print(talk.link() if arguments.link else repr(talk))
        return int(bool(arguments.html) and not write_outputs({arguments.html: talk.to_html}))
