"""The history of a range of dates, as one printable page or as CSV."""

from voxgauge.report.file_name import report_file_name
from voxgauge.report.page import report_html
from voxgauge.report.table import report_csv

__all__ = ["report_csv", "report_file_name", "report_html"]
