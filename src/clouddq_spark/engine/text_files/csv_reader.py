"""CSV and TSV files as one table of text columns."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from pyspark.sql import SparkSession

from clouddq_spark.engine.text_files.csv_scan import Scan
from clouddq_spark.engine.text_files.decimals import has_decimal_commas
from clouddq_spark.engine.text_files.dialect import Record
from clouddq_spark.engine.text_files.layout import Layout, find_layout
from clouddq_spark.engine.text_files.loading import partition_columns
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.survey import survey
from clouddq_spark.engine.text_files.table import (
    TextTable,
    declared_schema,
    empty_table,
    text_table,
)
from clouddq_spark.engine.text_files.text_file import TextFile, inspect
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, Listed

ENOUGH_RECORDS = 1000

Groups = dict[Layout, list[TextFile]]


def read_csv(
    spark: SparkSession, root: File, files: Sequence[Listed], options: Mapping[str, str]
) -> TextTable:
    given = Options(options)
    declared = declared_schema(spark, given)
    groups = _by_layout(root, files, given, declared.names)
    if not groups:
        return empty_table(spark, declared)
    types = {field.name: field.dataType.simpleString() for field in declared}
    columns = {name: types.get(name, "string") for name in _common_names(groups, given)}
    partitions = partition_columns(root, chain.from_iterable(groups.values()))
    frames = [
        Scan(layout, given, survey(spark, root, group, layout.dialect, given)).frame(
            spark, root, group, columns, partitions
        )
        for layout, group in groups.items()
    ]
    fullest = max(groups, key=lambda layout: len(layout.sample))
    sep = fullest.dialect.sep
    comma = given.decimal == "," or (
        not given.decimal and has_decimal_commas(groups[fullest][0], fullest.sample, sep)
    )
    decided = {"sep": sep, "header": str(given.has_header).lower(), "encoding": fullest.encoding}
    return text_table(frames, list(columns), partitions, decided, decimal_comma=comma)


def _by_layout(
    root: File, files: Sequence[Listed], options: Options, names: Sequence[str]
) -> Groups:
    """Each layout's sample is drawn from as many of its files as it takes."""
    groups: Groups = defaultdict(list)
    samples: dict[Layout, list[Record]] = defaultdict(list)
    for file, found in inspect(
        root, files, options.encoding, partial(find_layout, options=options)
    ):
        if found:
            layout = _renamed(file, found, names, options) if names else found
            groups[layout].append(file)
            if len(samples[layout]) < ENOUGH_RECORDS:
                samples[layout] += layout.sample
    return {replace(layout, sample=samples[layout]): group for layout, group in groups.items()}


def _renamed(file: TextFile, layout: Layout, names: Sequence[str], options: Options) -> Layout:
    """The user's names go by position, unless the header has the same ones in another order."""
    by_lower_case = {name.lower(): name for name in names}
    if sorted(name.lower() for name in layout.names) == sorted(by_lower_case):
        return replace(layout, names=tuple(by_lower_case[name.lower()] for name in layout.names))
    if len(names) in (len(layout.names), layout.width):
        return replace(layout, names=tuple(names))
    if not options.has_header:
        return replace(layout, names=tuple(names), width=len(names))
    raise RuleError(
        f"{file} has {len(layout.names)} columns, but the option `column_names` or `schema` "
        f"names {len(names)}."
    )


def _common_names(groups: Groups, options: Options) -> list[str]:
    """The columns of all files, matched by name. The first spelling of each stands."""
    names: dict[str, str] = {}
    first_file = next(iter(groups.values()))[0]
    for layout, (file, *_) in groups.items():
        own = Counter(name.lower() for name in layout.names)
        if repeated := [name for name in layout.names if own[name.lower()] > 1]:
            raise RuleError(
                f"{file} has a repeated column name in its header, {_places(repeated[0], layout)}. "
                "Give every column a name of its own in the option `column_names`, or set "
                "`header` to false if the file has none."
            )
        if names and names.keys() != own.keys() and not options.flag("mergeSchema"):
            raise RuleError(
                f"{file} and {first_file} have different columns in their headers. Check them "
                "as two tables, or set the option `mergeSchema` to read the missing ones as NULL."
            )
        for name in layout.names:
            names.setdefault(name.lower(), name)
    return list(names.values())


def _places(name: str, layout: Layout) -> str:
    """By position, since what was taken for a header may be cells."""
    places = [str(i) for i, other in enumerate(layout.names, 1) if other.lower() == name.lower()]
    return f"in fields {' and '.join(places)}"
