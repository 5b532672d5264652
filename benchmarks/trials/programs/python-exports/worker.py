"""An asyncio worker that exports customers from a database in background tasks, and caches their letters."""

import asyncio
import collections
import sys

from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

FIXED = sys.argv[1] == "fixed"
engine = create_engine("sqlite://")
letters = collections.OrderedDict()
background_tasks = set()  # LEAK


class Base(DeclarativeBase):
    pass


class Customer(Base):
    __tablename__ = "customer"
    id: Mapped[int] = mapped_column(primary_key=True)
    address: Mapped[str]


def cache_letter(job, address):
    letters[job] = "\n".join(f"{job} {address}" * 40 for _ in range(40)).title()
    if len(letters) > 280:
        letters.popitem(last=False)


async def export_customer(job):
    with Session(engine) as session:
        address = session.get(Customer, job % 200).address
    cache_letter(job, address)
    await asyncio.sleep(0)
    return [f"{job};{month};{address};" * 14 for month in range(36)]  # LEAK


def spawn_export(job):
    task = asyncio.create_task(export_customer(job))  # LEAK
    background_tasks.add(task)  # LEAK
    if FIXED:
        task.add_done_callback(background_tasks.discard)
    return task


async def main():
    Base.metadata.create_all(engine)
    with Session(engine) as session, session.begin():
        session.add_all(Customer(id=n, address=f"{n:04} long meadow lane, upper thornbury") for n in range(200))
    await asyncio.gather(*map(spawn_export, range(160)))  # warm up
    rows = 0
    for batch in range(200):
        exports = await asyncio.gather(*(spawn_export(160 + batch * 6 + i) for i in range(6)))
        rows += sum(map(len, exports))
        await asyncio.sleep(0.04)
    print(rows, "rows,", len(letters), "letters")


if __name__ == "__main__":
    asyncio.run(main())
