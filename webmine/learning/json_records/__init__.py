"""Find the records in JSON, and write the step that reads them.

`sources` finds the JSON of an answer or a page, `lists` the records in it, and `ranking` the main
ones. `columns` divides records into columns, `standard_names` and `page_values` name them, and
`fields` writes them. `paging` tells how an answer goes on. `weighing` compares embedded records
with the visible list, and `plans` puts a step together.

Keys say much more than markup does, so these are plain rules and no trained model.
"""
