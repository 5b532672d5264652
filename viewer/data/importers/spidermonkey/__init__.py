from viewer.data.model.formats import Format

FORMATS: list[Format] = []
