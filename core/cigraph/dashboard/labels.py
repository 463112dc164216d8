"""What the settings of reading and preparation are called on screen."""

from dataclasses import fields

from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.reading import ReadSettings

# Only where the field's name does not say it well.
_WORDED = {
    "plain": "Use the paper's procedure instead",
    "screen_channels": "Leave out unusable channels",
    "mask_faults": "Set aside stuck and filled-in values",
    "remove_steps": "Remove steps in level",
    "remove_trend": "Remove slow drift",
    "downweight_spikes": "Give spikes less weight",
    "resample": "Average to a step of",
    "calendar": "Absent rows",
    "transform": "Transform for all channels",
    "cycle_length": "Another cycle, in rows",
    "keep": "Keep these channels anyway",
    "decimal": "Decimal mark",
    "header_line": "Line with the column names",
    "split_by": "Columns that name the channel",
    "quality_flags": "Obey quality flags",
    "keep_columns": "Also read as channels",
    "file_format": "Named format",
    "time_unit": "A plain number counts",
    "line_roles": "This line is",
    "column_roles": "This column is",
    "word_values": "Words that stand for numbers",
    "invalid_flags": "Flags that mean invalid",
    "file_zones": "This file's time zone",
    "file_shifts": "This file's time shift",
}
_NAMES = [setting.name for kind in (ReadSettings, PreparationSettings) for setting in fields(kind)]
LABELS = {name: _WORDED.get(name) or name.replace("_", " ").capitalize() for name in _NAMES}
