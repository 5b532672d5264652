class Note:
    def __init__(self, number):
        self.text = str(number) * 1000


def write():
    return [Note(number) for number in range(100, 200)]


notes = write()
