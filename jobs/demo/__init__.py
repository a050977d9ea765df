"""`boxrec demo`: a synthetic shop, taken through the real pipeline to the shopper's page."""

import json
import os
import secrets
from pathlib import Path

import click

REQUEST = {"budget": 600, "gender": "men", "occasion": "formal", "liked": ["top-001", "shoes-001"]}


def run_demo(location: str, items: int, port: int) -> None:
    from boxrec.batch import training
    from boxrec.batch.nightly import night
    from boxrec.batch.nightly.refresh import refresh
    from boxrec.jobs import reports, server
    from boxrec.jobs.demo.shop import draw_shop
    from boxrec.shared.errors import BoxrecError
    from boxrec.shared.storage import Folder

    server.check_address("127.0.0.1", port)
    folder = Path(location)
    shop, marker = folder / "shop", folder / "SYNTHETIC"
    if folder.exists() and not marker.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BoxrecError(f"{folder} holds other files; give the demo an empty --folder")
    Folder.at(folder).write(marker.name, b"Made by boxrec demo. It is safe to delete.\n")
    store, model = Folder.at(folder / "store"), Folder.at(folder / "model")
    catalogue = str(shop / "catalogue.csv")

    draw_shop(shop, items)
    click.echo(
        reports.model(training.train(catalogue, [str(shop / "looks.csv")], store, model, training.Options()))
    )
    click.echo(reports.refresh(refresh(catalogue, store, night.Options(model=model.location))))
    click.echo(_invitation(f"http://127.0.0.1:{port}"))
    server.serve(store, "127.0.0.1", port, workers=1)


def _invitation(url: str) -> str:
    """Makes up an admin key if there is none. The user's own is never printed."""
    key = "your BOXREC_ADMIN_KEY"
    if not os.environ.get("BOXREC_ADMIN_KEY"):
        key = os.environ["BOXREC_ADMIN_KEY"] = secrets.token_hex(8)
    return f"""
Once the server is running:

  The API          curl {url}/v1/boxes -d '{json.dumps(REQUEST)}'
  The stylist      {url}/desk
  The data team    {url}/dashboard
  Their key        {key}

  The shopper      {click.style(f"{url}/", bold=True)}
"""
