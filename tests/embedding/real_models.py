"""What the tests of real models share."""

import time

from tests.support import eventually

GEMMA = "google/embeddinggemma-2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# A download and a preparation, on a busy machine.
PATIENCE_SECONDS = 600

SHOP = '''
    #- a.py
    def throttle(client, bucket):
        """Reject requests once the per-minute quota is used up."""
        if bucket.count(client) > LIMIT:
            raise TooManyRequests(client)


    def thumbnail(image, width):
        """Resize the image, keeping its aspect ratio."""
        return image.resize((width, image.height * width // image.width))

    #- b.py
    def slugify(title):
        """Lower-case the title and join its words with hyphens."""
        return "-".join(title.lower().split())


    def send_receipt(order):
        """Email the invoice to the customer."""
        smtp.deliver(order.customer.email, render(order))

    #- c.py
    def hash_password(password, salt):
        """Derive the stored digest."""
        return scrypt(password, salt=salt)


    def parse_date(text):
        """Read an ISO timestamp."""
        return datetime.fromisoformat(text)
'''
TEXTS_IN_SHOP = 3 + 6 + 6
# No word of a question is in the project.
ANSWERS = {"make a photo smaller": "thumbnail", "mail a bill for a purchase": "send_receipt"}


def snapshot_of(model):
    # The default suite loads this module without the embedding extra.
    from code_context.embedding.download import cached_snapshot, download

    return cached_snapshot(model) or download(model, print)


def vector_states(daemon, project):
    """Index the project, and return every status that its vectors were seen in, up to `complete`."""
    seen = []

    def ended():
        # Asking more often would take the CPU from the model, which gives way to everything.
        time.sleep(0.1)
        seen.append(daemon.call("get_index_status", project_id=project)["vectors"])
        return seen[-1]["state"] != "running"

    daemon.call("index_project", project_id=project)
    eventually(ended, PATIENCE_SECONDS)
    assert seen[-1]["state"] == "complete", seen[-1]
    return seen


def answers(daemon, project):
    """The first hit for each question, once the model has loaded."""

    def search(question):
        found = daemon.call("search_code", project_id=project, query=question)
        return found["vector_level"] == "bodies" and found["hits"][0]["symbol"]

    return {question: eventually(lambda question=question: search(question), PATIENCE_SECONDS) for question in ANSWERS}
