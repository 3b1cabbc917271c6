def test_queries_relationships_and_validators(check):
    check("""
        #- models.py
        from pydantic import field_validator
        from sqlalchemy.orm import DeclarativeBase, Mapped, relationship
        from sqlmodel import Relationship, SQLModel

        class Named(SQLModel):
            $0nick: str
            @field_validator("«nick»")
            def tidy(cls, value): ...
        class Person(Named, table=True):
            $1pets: list["Pet"] = Relationship(back_populates="«2|owner»")
        class Pet(SQLModel, table=True):
            $3nick: str
            $2owner: Person | None = Relationship(back_populates="«1|pets»")

        class Base(DeclarativeBase): ...
        class Kennel(Base):
            guests = relationship("Pet")
            keeper: Mapped["Person"] = relationship()

        #- api.py
        from sqlmodel import Session, select
        from models import Kennel, Person, Pet

        def read(session: Session, kennel: Kennel):
            Person(«nick»="a")
            Person.model_validate({}).«nick»
            session.get(Pet, 1).«2|owner».«nick»
            session.query(Pet).filter_by(«3|nick»="b").first().«3|nick»
            session.exec(select(Person).where(Person.«nick» == "c")).one().‹3|«nick»›
            kennel.keeper.«nick», kennel.guests[0].‹«3|nick»›
    """)


def test_a_relationships_strings_of_code_name_columns(check):
    check("""
        #- models.py
        from sqlalchemy.orm import DeclarativeBase, mapped_column, relationship
        class Pet(DeclarativeBase):
            $0born = mapped_column()
        class Owner(DeclarativeBase):
            born = mapped_column()
            pets = relationship("Pet", order_by="desc(Pet.«born»)", primaryjoin="Pet.«born» > Owner.born")
    """)
