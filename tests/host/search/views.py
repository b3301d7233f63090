"""Read a search's view back."""

import re

MATCHES = ("auto", "literal", "regex")


def files(view):
    return re.findall(r"(?m)^(?!\d+:)(.+) \((?:\d+ match|\d+ line|by name).*\)$", view)


def numbers(view):
    return [int(number) for number in re.findall(r"(?m)^(\d+):", view)]


def filler(count, indent=""):
    return "".join(f"{indent}step_{number} = {number}\n" for number in range(count))
