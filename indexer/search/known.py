"""Names that a query may give to a library."""

import re

_PYPI = """
    aiohttp alembic anyio asyncpg beautifulsoup4 boto3 django duckdb fastapi flask gradio gunicorn httpx
    jinja2 langchain litestar loguru matplotlib mkdocs msgspec mypy networkx numpy openpyxl pandas paramiko
    polars psycopg psycopg2 pyarrow pydantic pygame pymongo pyspark pytest pyyaml scikit-learn scipy scrapy
    seaborn sqlalchemy sqlmodel starlette statsmodels streamlit structlog sympy tensorflow tqdm typer urllib3
    uvicorn werkzeug xarray
"""
_NPM = """
    astro axios d3 date-fns dayjs drizzle-orm esbuild eslint fastify formik hono immer jotai jquery knex koa
    lodash mobx mongoose nuxt pinia preact prisma puppeteer react-hook-form react-native react-router redux
    rxjs sequelize solid-js svelte swr tailwindcss typeorm vite vitest vue webpack zod zustand
"""
PACKAGES = (
    {name: f"pypi:{name}" for name in _PYPI.split()}
    | {name: f"npm:{name}" for name in _NPM.split()}
    | {
        "express.js": "npm:express",
        "nestjs": "npm:@nestjs/core",
        "next.js": "npm:next",
        "pytorch": "pypi:torch",
        "react-query": "npm:@tanstack/react-query",
        "react.js": "npm:react",
        "sveltekit": "npm:@sveltejs/kit",
        "tanstack-query": "npm:@tanstack/react-query",
        "three.js": "npm:three",
    }
)
"""This gives what `update` takes for each of some well-known libraries, whose names are no ordinary words."""

OPENING_PACKAGES = {
    "angular": "npm:@angular/core",
    "celery": "pypi:celery",
    "express": "npm:express",
    "jest": "npm:jest",
    "pillow": "pypi:pillow",
    "playwright": "npm:playwright",
    "react": "npm:react",
}
"""These are ordinary words too. They count with a capital, or first if no word such as "to" follows."""

NICKNAMES = {
    "beautifulsoup": "beautifulsoup4",
    "bs4": "beautifulsoup4",
    "drizzle": "drizzle-orm",
    "expressjs": "express.js",
    "jinja": "jinja2",
    "k8s": "kubernetes",
    "mongo": "mongodb",
    "nextjs": "next.js",
    "postgres": "postgresql",
    "python3": "python",
    "reactjs": "react.js",
    "sklearn": "scikit-learn",
    "tailwind": "tailwindcss",
    "vue.js": "vue",
    "vuejs": "vue",
}

FOLDER_NAMES = re.compile(
    r"api|app|book|build|code|content|dist|docs?|documentation|examples?|guides?|help|html|index|lib|main|"
    r"manual|notes|pages|public|reference|site|source|src|tutorials?|types|web|website|wiki|www"
)
"""A source is often named after its folder. In a query, such a word does not mean that source."""
