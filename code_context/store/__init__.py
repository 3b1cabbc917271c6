"""All SQL, migrations and FAISS. SQLite is the truth; everything else here is a cache of it."""
