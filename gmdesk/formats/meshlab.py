"""MeshLab's picked points."""

import math
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from gmdesk.core.errors import InputError
from gmdesk.formats.configurations import Digitised, coordinates_from
from gmdesk.formats.source import Source


def recognises(source: Source) -> bool:
    return source.head.lstrip().startswith("<") and "<PickedPoints" in source.head


def read(source: Source) -> Digitised:
    try:
        picked = list(ElementTree.fromstring(source.text.lstrip()).iter("point"))
    except (ParseError, DefusedXmlException):
        raise InputError("Its XML is broken, or defines entities.") from None
    points = coordinates_from([each.get(axis, "") for each in picked for axis in "xyz"], "A point").reshape(-1, 3)
    points[[each.get("active") == "0" for each in picked]] = math.nan
    return Digitised.of_one(source.path.stem, points, (each.get("name", "") for each in picked))
