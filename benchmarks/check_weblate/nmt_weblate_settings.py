"""Weblate's example settings, with one service, and with all that would leave the machine switched off."""

import os
import secrets
from pathlib import Path

from weblate.settings_example import *  # noqa: F403
from weblate.settings_example import CACHES, DATABASES, LOGGING

SITE_DOMAIN, SECRET_KEY = "localhost", secrets.token_hex()
DATA_DIR = str(Path("data").resolve())
CACHE_DIR, MEDIA_ROOT, STATIC_ROOT = (f"{DATA_DIR}/{name}" for name in ("cache", "media", "static"))
DATABASES["default"] |= {"NAME": "postgres", "PORT": os.environ["PGPORT"]}
CELERY_BROKER_URL = CELERY_RESULT_BACKEND = f"redis://127.0.0.1:{os.environ['REDIS_PORT']}"
CACHES["default"]["LOCATION"] = f"{CELERY_BROKER_URL}/1"
CACHES["avatar"]["LOCATION"] = f"{CACHE_DIR}/avatar"
for logger in "weblate", "weblate.vcs":
    LOGGING["loggers"][logger]["level"] = "WARNING"

WEBLATE_MACHINERY = ["weblate.machinery.libretranslate.LibreTranslateTranslation"]
CELERY_TASK_ALWAYS_EAGER = True  # there is no scheduler, and so no daily check for updates
ENABLE_AVATARS = ENABLE_HOOKS = AUTO_UPDATE = False
SUPPORT_STATUS_CHECK = BACKGROUND_ADMIN_CHECKS = WEBSITE_ALERTS_ENABLED = False
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
