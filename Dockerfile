FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 COPPICE_DATA_DIR=/data HF_HOME=/data/models
WORKDIR /app

COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt

COPY manage.py ./
COPY chatsite chatsite
COPY conversations conversations
COPY static static
COPY templates templates
RUN python -m compileall -q . && useradd --create-home --uid 1000 coppice && install -d -o coppice -m 700 /data

USER coppice
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["python", "manage.py"]
CMD ["serve", "--host", "0.0.0.0"]
