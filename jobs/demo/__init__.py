"""`boxrec demo`: a synthetic shop, taken through the real pipeline to a running server."""

import json
from pathlib import Path

import click

REQUEST = {"budget": 600, "gender": "men", "occasion": "formal", "liked": ["top-001", "shoes-001"]}


def run_demo(location: str, items: int, port: int) -> None:
    from boxrec.batch import night, training
    from boxrec.batch.refresh import refresh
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
    click.echo(
        f"\nOnce the server is running, try:\n\n  curl http://127.0.0.1:{port}/v1/boxes -d "
        f"'{json.dumps(REQUEST)}'\n"
    )
    server.serve(store, "127.0.0.1", port, workers=1)
